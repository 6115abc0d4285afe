/**
 * True claims about the shared articles, by the article's id. A model wrote and labelled them. `{true|false}` is a
 * figure or a quotation, and a wrong one to put in its place. Each article has a close paraphrase, then a loose one.
 */
export const paraphrases: Record<string, [close: string, loose: string]> = {
  '06e5123e4ef7': [
    'WeWork confirmed that it is {"cooperating in the matter"|"confident of a swift resolution"} after an inquiry from the New York attorney general.',
    "New York's top prosecutor has opened a probe of the struggling office-rental firm WeWork.",
  ],
  '08f793762792': [
    'The Browns and the Steelers were each fined {$250,000|$350,000} after the fight on Thursday night.',
    'Sheldon Richardson thinks the NFL ought to punish Rudolph as well.',
  ],
  '11ea381ad92b': [
    'Kyle Busch terminou a temporada de 2019 da NASCAR em primeiro, com {5.040|5.140} pontos.',
    'O campeonato da NASCAR teve {36|38} corridas e foi vencido por Kyle Busch.',
  ],
  '16c30add7e96': [
    "Forecasters warned that Delhi's {20 million|32 million} residents face severe air pollution this week.",
    "Weather, city exhaust and farm fires together explain the smog over India's capital.",
  ],
  '232a43fb15ab': [
    'DigiTimes reports that a 13-inch MacBook Pro with a scissor keyboard will arrive in the first half of {2020|2022}.',
    "Apple's smaller laptop is rumoured to keep its {13.3|13.9}-inch screen.",
  ],
  '287e4d9f4af3': [
    'The Crystal PS4 DualShock controller has dropped to {$39.99|$34.49} ahead of Black Friday.',
    "Some of Walmart's holiday discounts can be had already.",
  ],
  '33fe2471fd55': [
    'The Amsterdam Light Festival opens on {November 29, 2018|November 12, 2018} with 30 artworks by artists from 16 countries.',
    'The festival runs for {53|45} days and can be toured by boat, by bicycle or walking.',
  ],
  '359fee228518': [
    'Titan is {5,150|6,150} km in diameter, which makes it the second-largest moon in the Solar System.',
    'Researchers used Cassini observations to chart the whole surface of Titan for the first time.',
  ],
  '3c6d3381ef52': [
    'Популярные фудблогеры поделились с Wday.ru рецептами быстрых и вкусных ужинов.',
    'Призы достанутся участникам, за которых отдадут больше всего голосов.',
  ],
  '4219d096902d': [
    'The honey pear jam is spiced with cinnamon, nutmeg, ginger and cloves.',
    'The author suggests homemade pear preserves as an easy Christmas present.',
  ],
  '51d066b0602c': [
    'Body camera video shows police rescuing a kidnapped {8|11}-year-old girl from a Forest Hill hotel.',
    'Webb received a life term for the abduction.',
  ],
  '57b4dafd18cf': [
    'Fallpauschalen und Sonderentgelte setzen Krankenhäuser unter hohen Kostendruck.',
    'Kliniken können durch digitale Technik effizienter arbeiten und Kosten sparen.',
  ],
  '5f03fc173ebc': [
    'The plan says to eat the pre-workout meal {60 to 90|100 to 150} minutes before a workout.',
    "Both of Autumn Calabrese's programs share a single diet.",
  ],
  '5fa5679de56c': [
    'The 16-inch MacBook Pro starts at {$2,400|$2,900} and has a larger battery and display.',
    'Taking the laptop apart revealed that Apple revived parts of its older designs.',
  ],
  '65bf3048b500': [
    'Apple has updated the MacBook Pro four times in {18|27} months.',
    "The reviewer feels that Apple finally heeded its customers' complaints.",
  ],
  '686bb170effe': [
    'Lucas Paganini said that liquid water is {"somewhat hard to find beyond Earth"|"almost certainly common beyond Earth"}.',
    'Astronomers have made the first direct measurement of water vapour above Europa.',
  ],
  '7837c9d66c81': [
    'Islam terpecah menjadi Sunni dan Syiah pada tahun {37|58} Hijriyah, di masa Khalifah Ali.',
    'Menurut penulis, perpecahan Sunni dan Syiah berawal dari urusan politik.',
  ],
  '7a457a4f7173': [
    'Carlineo, who pleaded guilty to threatening Ilhan Omar, will be sentenced on {February 14|February 24}.',
    'He could be jailed for up to {ten|fifteen} years and fined $250,000.',
  ],
  '7f93c1944a41': [
    'The JAMA Psychiatry study analysed surveys of {505,796|605,796} people from 2008 to 2016.',
    'Problem marijuana use grew after legalization, in research covering about {500,000|800,000} respondents.',
  ],
  '833caf3bdba5': [
    'Netanyahu welcomed the US decision on settlements, while the UN and the European Union said they remain illegal.',
    "Washington's reversal on West Bank settlements drew wide condemnation abroad.",
  ],
  '85439e26c41c': [
    '改造したiPhoneを販売した{20|40}代の男性が商標法違反の疑いで逮捕された。',
    '脱獄した端末では非公式のアプリも使えるが、Appleは許可していない。',
  ],
  '87bf60570e6e': [
    'Emily Maitlis of the BBC pressed Prince Andrew on his friendship with Jeffrey Epstein.',
    'The prince told the interviewer that he recalled a pizza outing on {March 10|March 19}.',
  ],
  abd9d6291b6b: [
    'At least {three|seven} children died in CBP custody during the 2018 flu season.',
    'Doctors volunteered to vaccinate detained migrants without charge.',
  ],
  ad826691a8a2: [
    'Amazon is selling the refurbished 12-inch MacBook with 256GB for {$700|$640}.',
    'The wireless-charging AirPods are reduced to {$150|$115}.',
  ],
  b6906ca016bb: [
    'Trump told a rally in Monroe, Louisiana, that {"America is no longer for sale"|"America will never be sold again"}.',
    'Supporters argue that import duties let domestic firms compete, hire and raise wages.',
  ],
  ba4dfe2d3e81: [
    'A 55-year-old man caught bubonic plague from a wild rabbit, and {28|82} of his contacts were quarantined.',
    'China has recorded another plague case, this time a hunter in Inner Mongolia.',
  ],
  c582d3b77257: [
    'Pamela Wilson argues that focus is crucial to building a successful online business.',
    'Entrepreneurs who concentrate on one thing get further than those who only dream.',
  ],
  c7e39ac49fa1: [
    'Assange was sentenced to {50|30} weeks in jail for breaching bail and is held in Belmarsh prison.',
    'Swedish authorities have closed their rape case against the WikiLeaks founder.',
  ],
  d0382c0d9573: [
    'PG&E planned to cut power to about {375,000|750,000} people across 18 California counties.',
    'Dry vegetation and gusts of up to {55|70} mph raised the risk of wildfires.',
  ],
  d605bdef2cde: [
    "Japan's Nikkei fell {0.3%|1.3%} and South Korea's Kospi lost 0.5% in early trading.",
    'Doubts about a trade deal left Asian stocks without a clear direction.',
  ],
  e1c7023ee214: [
    'ESA has studied how crew hibernation would affect the design of a space mission.',
    "Europe's space agency regards putting astronauts to sleep as a promising technology.",
  ],
  e4c6a3b48240: [
    "The author expects Xi Jinping to deploy the People's Liberation Army against the Hong Kong protests.",
    'The unrest undermines the legitimacy of the Communist Party, the columnist writes.',
  ],
  eb62ac8425e5: [
    'An insider told E! News that Braun is {"frustrated because his name is being dragged in the mud"|"furious because his reputation is being destroyed"}.',
    'Braun reportedly dislikes how Borchetta has managed the feud with Swift.',
  ],
  ecb46e3e489d: [
    'The Islanders beat the Penguins 5-4 in overtime, and Varlamov made {27|41} saves.',
    "Nelson's winner stretched New York's run without a regulation loss to {15|19} games.",
  ],
  f5c90a6d5253: [
    "The author calls Schiff's impeachment inquiry incoherent, since a Senate conviction is impossible.",
    "The president's poll numbers have nearly recovered since the hearings began.",
  ],
  f8ff621a0b9b: [
    'Home Depot earned {$2.53|$2.83} a share in the third quarter, against a forecast of $2.52.',
    'The retailer now expects same-store sales to rise {3.5%|2.5%}, down from 4%.',
  ],
};

/** More of the same, about other articles. The rules were not adjusted to these. */
export const heldOut: typeof paraphrases = {
  '0dd135704572': [
    'The Senate observed a minute of silence for Benjamin Nzeribe and Funke Adedoyin.',
    'Saraki read out {16|26} letters that arrived during the break.',
  ],
  '1f765c487806': [
    'A legal expert said that Prince Andrew is {"not entitled to any form of immunity"|"protected by a limited form of immunity"}.',
    "Lawyers think the prince's own statements could expose him to criminal charges.",
  ],
  '2f42ef1d3ea0': [
    'Chime and Varo let customers cash a paycheck up to two days early and overdraw by {$100|$250} without fees.',
    'Some of these challenger banks are really just apps and hold no licence of their own.',
  ],
  '374ac9a59a85': [
    'Two 737 Max crashes killed {346|364} people, and about 400 of the jets have been grounded since March.',
    'Boeing still found buyers for around {60|90} of its troubled planes.',
  ],
  '4648a420af99': [
    'The CEO says that empathetic listening is the biggest lesson from his past roles.',
    'He believes leaders have to decide even when the facts are incomplete.',
  ],
  '5a822960e9a2': [
    'Austria will turn the house in Braunau am Inn into police offices after a compulsory purchase.',
    "Officials want to stop extremists from treating Hitler's birthplace as a shrine.",
  ],
  '624fcd903d56': [
    'Ambassador Liu warned that Beijing {"would not sit on our hands and watch"|"would act without any further warning"}.',
    "China's envoy in London hinted that troops might be used.",
  ],
  '702d1da63b8e': [
    'Trump announced a Phase 1 trade agreement with China on {October 11|October 21}, but it has not been signed.',
    "The president's brinkmanship seems to have prolonged the negotiations.",
  ],
  '7bb1ca903543': [
    'Dempsey diagnosed hypersensitivity pneumonitis after the man switched to a feather duvet and pillows.',
    "New bedding turned out to be the cause of the patient's lung illness.",
  ],
  '94fbcc267720': [
    'Michael Anastassiades, a London designer born in Cyprus, has made products for Flos since {2013|2009}.',
    'The showroom displays {three|five} big lighting sculptures that look like jewellery.',
  ],
  '9a440270bf86': [
    'Switzerland won Group D by beating Gibraltar {6-0|8-0}.',
    'A tie in Ireland was enough for the Danes to qualify.',
  ],
  '9e8c9f082a8d': [
    'Customs and Border Protection measures drug seizures in pounds rather than by value.',
    'The fact-checkers estimated prices from DEA figures released in {October 2018|March 2016}.',
  ],
  a078b3656adc: [
    'The patient needed {30|50} minutes to go upstairs to bed, two stairs at a time.',
    'He became so short of breath that crossing his home was difficult.',
  ],
  b0cf2bbf0192: [
    'South Korea wants to raise solar module efficiency from about 20% to {24%|28%}.',
    'Seoul has set a {35%|45%} goal for multi-junction cells but gave no roadmap.',
  ],
  bdb56ac83513: [
    'Tuft cells use taste receptors to identify threats that other immune cells cannot see.',
    'Smell and taste sensors appear to have evolved alongside immunity.',
  ],
  c90731f051d0: [
    "Vindman and Williams were questioned about Trump's {July 25|July 15} call with Zelensky.",
    'The administration dismissed the proceedings as illegitimate.',
  ],
  dc7ccccc1f34: [
    'Persson said that the evidence was {"not strong enough to form the basis for filing an indictment"|"too contradictory to be put before any court"}.',
    'Witness accounts had lost force because so many years had gone by.',
  ],
  e7994d550087: [
    'Twitter promised {"decisive corrective action"|"immediate permanent bans"} against similar tactics.',
    'Parties are putting a large share of their money online before the {December 12|December 19} vote.',
  ],
  ef4e67b66d63: [
    'Dr. Ronny Jackson advised Trump in {2018|2014} to change his diet and exercise regularly.',
    'Apart from golf, the president shows few signs of following medical guidance.',
  ],
  ffc109d474fd: [
    "Coty bought a majority stake in Kylie Jenner's cosmetics company for {$600 million|$600 billion}.",
    'The stock has risen over {80%|120%} this year after a long slump.',
  ],
};
